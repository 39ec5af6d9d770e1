version: 1
groups:
  - annotation: "ckanext-taghierarchy: learning"
    options:
      - key: ckanext.taghierarchy.dataset_types
        type: list
        default: ""
        example: dataset report
        description: The dataset types to learn from. Empty means all but harvest and showcase.
      - key: ckanext.taghierarchy.method
        default: auto
        validators: one_of(["auto","paper"])
        description: "How links are learned: auto, or paper for Hasegawa and Yamada's method."
      - key: ckanext.taghierarchy.alpha
        default: 0.4
        validators: taghierarchy_range(-1,1)
        description: With the paper's method, the lowest cosine that links two tags.
      - key: ckanext.taghierarchy.beta
        default: 0.7
        validators: taghierarchy_range(-1,1) taghierarchy_at_least_alpha
        description: With the paper's method, the highest cosine that links two tags.
      - key: ckanext.taghierarchy.vectors
        example: /var/lib/ckan/jawiki.word_vectors.300d.txt
        description: A word2vec file on the worker's host, or an embedding model's id or directory.
      - key: ckanext.taghierarchy.topics
        default: standard
        validators: not_empty
        example: /etc/ckan/topics.txt
        description: "The top of the hierarchy: standard, groups, none, or a file on the worker's host."
      - key: ckanext.taghierarchy.embedding_model
        default: minishlab/potion-multilingual-128M
        validators: not_empty
        example: /var/lib/ckan/embedding-model
        description: A Hugging Face model id, a directory on the worker's host, or none.
      - key: ckanext.taghierarchy.exclude
        example: ^[ -~]+$
        description: Tags in which this regular expression is found are not learned from.
      - key: ckanext.taghierarchy.min_confidence
        default: 0.5
        validators: taghierarchy_range(0,1)
        description: Learned links below this confidence wait for approval. At 1, all of them do.
      - key: ckanext.taghierarchy.queue
        default: default
        description: The job queue that builds go to.
  - annotation: "ckanext-taghierarchy: pages"
    options:
      - key: ckanext.taghierarchy.facet
        type: bool
        default: true
        description: Show the hierarchy on search pages and dataset pages.
      - key: ckanext.taghierarchy.keep_tags_facet
        type: bool
        default: false
        description: Show CKAN's own Tags facet as well.
      - key: ckanext.taghierarchy.suggestions
        type: bool
        default: true
        description: Suggest tags in the dataset form, and rank its autocomplete.
      - key: ckanext.taghierarchy.public_page
        type: bool
        default: true
        description: Let everyone explore the hierarchy at /tag-hierarchy. Sysadmins always can.
      - key: ckanext.taghierarchy.curators
        example: librarians
        description: A group or organization whose editors and admins may edit the hierarchy.
      - key: ckanext.taghierarchy.home_page
        type: bool
        default: false
        description: Show the topics on the home page.
      - key: ckanext.taghierarchy.menu_entry
        type: bool
        default: false
        description: Link to /tag-hierarchy in the main menu.
