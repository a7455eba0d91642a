tests:
  - "**/{test,spec}.*"
  - "**/*[._-]{test,tests,spec,test-d,spec-d}.*"
  - "**/*.e2e.*"
  - "**/test-*"
  - "**/{__tests__,test,tests,spec,e2e}/**"
skip_folders: [bower_components, dist, vendor]
