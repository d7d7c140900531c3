"""Signatures: OpenSSH's ssh-keygen, the user's keys, and the signed files in review/signed/."""
