tests: ["**/*_test.go"]
skip_folders: [testdata, vendor, "_*"]
