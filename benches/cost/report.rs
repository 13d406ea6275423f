use std::process::ExitCode;

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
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
    /// of the turns' ratios.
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
        let turns = (0..self.rounds).map(|_| Ok((ours()?, theirs()?))).collect::<anyhow::Result<Vec<_>>>()?;
        let median = |pick: fn(&(f64, f64)) -> f64| {
            let mut values: Vec<_> = turns.iter().map(pick).collect();
            values.sort_by(f64::total_cmp);
            values[values.len() / 2]
        };
        let ratio = median(|turn| turn.0 / turn.1);
        let (ours, theirs) = (rounded(median(|turn| turn.0)), rounded(median(|turn| turn.1)));
        println!("| {name} ({unit}) | {ours} | {peer} {theirs} | {ratio:.2} | {} |", self.judge(ratio, target));
        Ok(())
    }

    pub fn value(&mut self, name: &str, unit: &str, value: f64, target: Target) {
        println!("| {name} ({unit}) | {} | | | {} |", rounded(value), self.judge(value, target));
    }

    fn judge(&mut self, value: f64, target: Target) -> String {
        let (is_met, text) = match target {
            Target::AtMost(most) => (value <= most, format!("at most {most}")),
            Target::AtLeast(least) => (value >= least, format!("at least {least}")),
        };
        self.missed += usize::from(!is_met);
        if is_met { text } else { format!("{text}: MISSED") }
    }

    pub fn verdict(self) -> ExitCode {
        println!("\nTargets missed: {}", self.missed);
        ExitCode::from(u8::from(self.missed > 0))
    }
}

/// To about three digits.
fn rounded(value: f64) -> String {
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{value:.decimals$}")
}
