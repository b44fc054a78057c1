"""What `.ci/wheel` and `.ci/try-install` share."""
