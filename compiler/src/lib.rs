//! A compiler for array and image pipelines.
