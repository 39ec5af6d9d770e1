style:
  output: taghierarchy/%(version)s_style.css
  contents: [shared.css, search.css, form.css, explore.css, admin.css, editor.css, backlog.css]

facet:
  output: taghierarchy/%(version)s_facet.js
  contents: [fragments.js, facet.js]

form:
  output: taghierarchy/%(version)s_form.js
  contents: [fragments.js, tag-field.js, suggestions.js]
  extra:
    preload: [base/main]

explore:
  output: taghierarchy/%(version)s_explore.js
  contents: [fragments.js, explore.js]

admin:
  output: taghierarchy/%(version)s_admin.js
  contents: [fragments.js, admin.js, review.js, editor.js]

backlog:
  output: taghierarchy/%(version)s_backlog.js
  contents: [fragments.js, backlog.js]
