//! Drives the real `utf` binary.
