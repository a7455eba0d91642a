# GoogleTest has no convention for file names, so the text decides.
tests: ["**"]
by_content: true
skip_folders: [_deps, CMakeFiles, vcpkg_installed, third_party, third-party, vendor]
