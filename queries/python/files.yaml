# pytest's patterns are a setting. These are unittest's, which hold only TestCase classes.
tests: ["**/test*.py"]
skip_folders: [venv, site-packages, __pycache__, build, dist, _darcs, CVS]
