//! Progress bars. They are drawn on standard error, and only when it is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A progress callback that draws a bar until it is dropped.
pub fn bar(verb: &'static str) -> impl FnMut(u64, u64) -> bool {
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {percent}% {eta}").expect("the template is valid");
    let bar =
        ProgressBar::no_length().with_style(style).with_message(verb).with_finish(ProgressFinish::AndClear);
    move |done, total| {
        bar.set_length(total);
        bar.set_position(done);
        true
    }
}
