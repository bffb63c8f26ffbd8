//! Finding a parting that the default cap has hidden, by running two inputs again with a higher one.

use std::collections::BTreeMap;

use super::trial::{Trial, Verdict};
use super::{Evidence, Failure, Sweep, Until};

/// Puts the new runs in the places of the failing and the closest passing one, and gives a note on
/// that. The journals of the pair that loses are removed. `run` must let no run have an effect.
pub(super) fn repeat(
    sweep: &Sweep,
    failure: &Failure,
    trials: &mut BTreeMap<usize, Trial>,
    run: impl FnOnce(&Sweep) -> Option<BTreeMap<usize, Trial>>,
) -> Option<String> {
    let cap = failure.diagnosis.comparison.as_ref()?.needed_cap()?;
    let evidence = failure.diagnosis.suspect.as_ref().map(|it| it.evidence);
    if sweep.journal.site_cap.is_some() || evidence == Some(Evidence::BrokenCheck) {
        return None;
    }
    let place = |id: &String| {
        let (&index, trial) = trials.iter().find(|(_, trial)| trial.row.run_id == *id)?;
        (!trial.has_had_effect && trial.row.verdict != Verdict::Unfinished).then_some(index)
    };
    let places = [
        place(&failure.run_id)?,
        place(failure.passing_run_id.as_ref()?)?,
    ];
    let mut again = Sweep {
        inputs: places.map(|index| sweep.inputs[index].clone()).into(),
        until: Until::All,
        ..sweep.clone()
    };
    again.journal.site_cap = Some(cap);
    let repeated = run(&again)?;

    // A run may go by the clock, or by a file that another has changed since.
    let is_same = |(index, new): (&usize, &Trial)| {
        let old = &trials[index];
        let records = old.record.as_ref().zip(new.record.as_ref());
        old.row.outcome == new.row.outcome && records.is_some_and(|(old, new)| old.is_like(new))
    };
    let counts =
        repeated.len() == places.len() && places.iter().zip(repeated.values()).all(is_same);
    for (index, new) in places.into_iter().zip(repeated.into_values()) {
        let loser = if counts {
            trials.insert(index, new)
        } else {
            Some(new)
        };
        loser.inspect(|it| sweep.remove_journal(&it.row.run_id));
    }
    counts.then(|| {
        format!("to find the parting, two inputs that have no effects were run again with a cap of {cap}")
    })
}
