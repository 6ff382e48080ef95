//! The results, as the rows of a Markdown table.

/// What a figure must stay at or below.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    /// This many times its baseline.
    Ratio(f64),
    /// Its baseline and this much.
    Excess(f64),
    /// This, with no baseline.
    Limit(f64),
}

pub(crate) fn header() {
    println!("| Figure | Ours | Baseline | Result | Target | |\n|---|---|---|---|---|---|");
}

pub(crate) fn row(name: &str, unit: &str, ours: f64, baseline: Option<f64>, target: Target) {
    let amount = |value: f64| {
        let decimals = if value.abs() >= 100.0 || value.fract() == 0.0 { 0 } else { 2 };
        format!("{value:.decimals$} {unit}").trim_end().to_owned()
    };
    let base = baseline.unwrap_or(f64::NAN);
    let (result, shown, limit, shown_limit) = match target {
        Target::Ratio(limit) => (
            ours / base,
            format!("{:.3}x", ours / base),
            limit,
            format!("{}x", (limit * 1e3).round() / 1e3),
        ),
        Target::Excess(limit) => {
            (ours - base, format!("+{}", amount(ours - base)), limit, format!("+{}", amount(limit)))
        }
        Target::Limit(limit) => (ours, amount(ours), limit, amount(limit)),
    };
    let verdict = if result <= limit { "met" } else { "**missed**" };
    let baseline = baseline.map(amount).unwrap_or_default();
    println!("| {name} | {} | {baseline} | {shown} | {shown_limit} | {verdict} |", amount(ours));
}
