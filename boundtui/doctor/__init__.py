"""What is set up and working on this machine and in this repository. It changes nothing."""
