"""Change listeners, the scheduler, and the build job."""
