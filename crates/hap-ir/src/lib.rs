//! The compiled form of a Hap story.
