"""Damage that a change does inside the write set, where no test needs to be touched.

`text`, `keys` and `migrations` look at any file, and `suppressions` at the comments of any code. `functions`,
`handlers` and `used_code` read parsed source. `dependencies` reads manifests. Linters' settings are in `runner`.

These run for every changed file, so each first looks at the text and returns at once if it cannot apply.
"""
