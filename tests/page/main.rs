//! The page's files and shared results, over plain HTTP. tests/browser covers what a browser makes of them.

mod assets;
mod languages;
mod refusals;
mod sharing;

const LANGUAGES: [&str; 9] = ["en", "de", "es", "fr", "pt", "ru", "ja", "zh", "ar"];
