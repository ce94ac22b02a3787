//! Answers from the work itself: who changed a file, how a thing is run, what ended an error.
