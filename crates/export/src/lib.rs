//! Exports and statistics of eddy's conversations.
