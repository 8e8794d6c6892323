mod properties;
mod style;
