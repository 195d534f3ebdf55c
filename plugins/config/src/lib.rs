//! An input for bulk whose rows are written in the job file.
