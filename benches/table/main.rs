//! Times the library through its C++ headers and shared library, beside its peers, and prints one table.
//!
//! The rows are written in `benches/cpp`. Run it with `scripts/bench [FILTER]`.
#![allow(unsafe_code)]

mod compile;
mod rows;

use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use rows::{Row, Rows, Side};

const SAMPLES: usize = 60;
/// A call that takes longer than this many nanoseconds has no place in a frame, and gets no 99th percentile.
const FRAME: f64 = 8e6;

/// What one row measured: medians, in the row's unit.
struct Measured {
    ours: f64,
    peer: f64,
    /// Peer over ours, so higher is better.
    ratio: f64,
    ours_p99: Option<f64>,
}

fn quantile(mut values: Vec<f64>, fraction: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * fraction) as usize]
}

/// Each of Criterion's samples times both sides back to back, so that a change in the machine's speed hits both.
fn time(criterion: &mut Criterion, rows: &Rows, row: &Row) -> Measured {
    let mut samples = Vec::new();
    let mut group = criterion.benchmark_group("table");
    group.sampling_mode(SamplingMode::Flat).bench_function(&row.name, |bencher| {
        bencher.iter_custom(|calls| {
            let ours = rows.run(Side::Ours, calls);
            // A much slower peer gets fewer calls, so that both sides take about as long.
            let slower_by = samples.last().map_or(1.0, |(ours, peer)| f64::max(peer / ours, 1.0));
            let peer_calls = (calls as f64 / slower_by).ceil();
            samples.push((ours / calls as f64, rows.run(Side::Peer, peer_calls as u64) / peer_calls));
            Duration::from_nanos(ours as u64)
        });
    });
    group.finish();

    let samples = &samples[samples.len().saturating_sub(SAMPLES)..];
    let median = |of: fn(&(f64, f64)) -> f64| quantile(samples.iter().map(of).collect(), 0.5);
    let ours = median(|sample| sample.0);
    let single_calls = (4e8 / ours).clamp(200.0, 2000.0) as usize;
    let singles = || (0..single_calls).map(|_| rows.run(Side::Ours, 1)).collect();
    Measured {
        ours,
        peer: median(|sample| sample.1),
        ratio: median(|(ours, peer)| peer / ours),
        ours_p99: (ours < FRAME).then(|| quantile(singles(), 0.99)),
    }
}

fn measure_once(rows: &Rows) -> Measured {
    let (ours, peer) = (rows.run(Side::Ours, 1), rows.run(Side::Peer, 1));
    Measured { ours, peer, ratio: peer / ours, ours_p99: None }
}

fn show(value: f64, unit: &str) -> String {
    let (value, unit) = match unit {
        "" if value >= 1e9 => (value / 1e9, "s"),
        "" if value >= 1e6 => (value / 1e6, "ms"),
        "" if value >= 1e3 => (value / 1e3, "µs"),
        "" => (value, "ns"),
        _ => (value, unit),
    };
    let decimals = [100.0, 10.0].iter().filter(|&&limit| value < limit).count();
    format!("{value:.decimals$} {unit}")
}

fn table_line(row: &Row, measured: &Measured) -> String {
    let Measured { ours, peer, ratio, ours_p99 } = *measured;
    let p99 = ours_p99.map(|p99| show(p99, "")).unwrap_or_default();
    let target = match row.target {
        0.0 => String::new(),
        target if ratio >= target => format!("{target:.2}"),
        target => format!("{target:.2} **missed**"),
    };
    let (ours, peer) = (show(ours, &row.unit), show(peer, &row.unit));
    format!("| {} | {ours} | {p99} | {} | {peer} | {ratio:.2} | {target} |", row.name, row.peer)
}

fn main() {
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).unwrap();
    let filters: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let mut criterion = Criterion::default()
        .sample_size(SAMPLES)
        .nresamples(1001)
        .warm_up_time(Duration::from_millis(60))
        .measurement_time(Duration::from_millis(120));
    let rows = Rows::load(&compile::shared_library());
    let mut table = vec![
        "| Work | Ours | Ours, p99 | Beside | Theirs | Ratio | Target |\n|---|--:|--:|---|--:|--:|--:|"
            .to_owned(),
    ];
    for row in
        rows.iter().filter(|row| filters.is_empty() || filters.iter().any(|text| row.name.contains(text)))
    {
        table.push(if rows.set_up(&row) {
            let measured =
                if row.unit.is_empty() { time(&mut criterion, &rows, &row) } else { measure_once(&rows) };
            table_line(&row, &measured)
        } else {
            format!("| {} | skipped | | {} | | | |", row.name, row.peer)
        });
    }
    rows.tear_down();
    println!("\n{}", table.join("\n"));
}
