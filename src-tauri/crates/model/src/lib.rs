//! Tasks, trees, findings, trials and errors as plain types.
