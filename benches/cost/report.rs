use std::process::ExitCode;

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

impl Target {
    fn is_met(self, value: f64) -> bool {
        match self {
            Self::AtMost(most) => value <= most,
            Self::AtLeast(least) => value >= least,
        }
    }

    /// For a ratio that should be 1, and may be worse by this share.
    pub fn level(self, tolerance: f64) -> Self {
        match self {
            Self::AtMost(_) => Self::AtMost(1.0 + tolerance),
            Self::AtLeast(_) => Self::AtLeast(1.0 - tolerance),
        }
    }
}

/// Prints each row as it is measured, as a Markdown table.
pub struct Report {
    rounds: usize,
    only: String,
    missed: usize,
}

impl Report {
    pub fn new(rounds: usize, only: String) -> Self {
        println!("| Measure | speedd | Peer | Ratio | Target |\n|---|---|---|---|---|");
        Self { rounds: rounds.max(1), only, missed: 0 }
    }

    pub fn wants(&self, name: &str) -> bool {
        name.contains(&self.only)
    }

    /// Ours and theirs take turns, so that both meet the same machine. The ratio is the median
    /// of the turns' ratios. A row that misses gets three times the turns, since a neighbour can spoil a few.
    pub fn ratio(
        &mut self,
        name: &str,
        unit: &str,
        peer: &str,
        target: Target,
        ours: impl Fn() -> anyhow::Result<f64>,
        theirs: impl Fn() -> anyhow::Result<f64>,
    ) -> anyhow::Result<()> {
        if !self.wants(name) {
            return Ok(());
        }
        let take_turns = |count| (0..count).map(|_| Ok((ours()?, theirs()?))).collect::<anyhow::Result<Vec<_>>>();
        let median_ratio = |turns: &[(f64, f64)]| median(turns.iter().map(|turn| turn.0 / turn.1));
        let mut turns = take_turns(self.rounds)?;
        if !target.is_met(median_ratio(&turns)) {
            turns.extend(take_turns(2 * self.rounds)?);
        }
        let ratio = median_ratio(&turns);
        let (ours, theirs) = (median(turns.iter().map(|turn| turn.0)), median(turns.iter().map(|turn| turn.1)));
        let (ours, theirs) = (rounded(ours), rounded(theirs));
        println!("| {name} ({unit}) | {ours} | {peer} {theirs} | {ratio:.2} | {} |", self.judge(ratio, target));
        Ok(())
    }

    pub fn value(&mut self, name: &str, unit: &str, value: f64, target: Target) {
        println!("| {name} ({unit}) | {} | | | {} |", rounded(value), self.judge(value, target));
    }

    fn judge(&mut self, value: f64, target: Target) -> String {
        let text = match target {
            Target::AtMost(most) => format!("at most {most}"),
            Target::AtLeast(least) => format!("at least {least}"),
        };
        let is_met = target.is_met(value);
        self.missed += usize::from(!is_met);
        if is_met { text } else { format!("{text}: MISSED") }
    }

    pub fn verdict(self) -> ExitCode {
        println!("\nTargets missed: {}", self.missed);
        ExitCode::from(u8::from(self.missed > 0))
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// To about three digits.
fn rounded(value: f64) -> String {
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{value:.decimals$}")
}
