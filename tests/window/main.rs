//! The real window, driven over WebDriver under Xvfb.
