//! Tests of the parts that the command line cannot reach.
