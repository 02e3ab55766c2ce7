//! Harbor, SWE-bench and plain folders, in and out.
