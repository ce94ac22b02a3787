//! The redactor, through its public interface. Every fake secret is drawn at run time.

mod answers;
mod api;
mod carriers;
mod fake;
mod json;
mod known;
mod properties;
mod providers;
mod stream;
mod surroundings;
