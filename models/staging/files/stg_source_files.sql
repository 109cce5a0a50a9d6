-- One row per file that the build reads.
{{ list_source_files() }}
