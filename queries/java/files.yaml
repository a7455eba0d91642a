# Gradle runs any class with a test annotation, so the text decides and not the name.
tests: ["**"]
by_content: true
skip_folders: []
