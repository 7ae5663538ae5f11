//! The labels of samples, which refer to the table of strings.

use rustc_hash::FxHashMap;

use super::budget::ExpansionBudget;
use super::messages;
use super::tables::Tables;
use crate::formats::Cause;
use crate::model::{Label, LabelSet, LabelsId, Samples};

/// Each distinct list of labels is resolved once.
#[derive(Default)]
pub(super) struct KnownLabels(FxHashMap<Vec<messages::Label>, LabelsId>);

impl KnownLabels {
    pub(super) fn id(
        &mut self,
        labels: &mut Vec<messages::Label>,
        tables: &Tables,
        budget: &mut ExpansionBudget,
        samples: &mut Samples,
    ) -> Result<LabelsId, Cause> {
        // pprof skips such a label too. It is how Go writes an empty value.
        labels.retain(|label| (label.text, label.number, label.unit) != (0, 0, 0));
        if labels.is_empty() {
            return Ok(LabelsId::NONE);
        }
        if !samples.detail().labels && !samples.detail().threads {
            // Only the keys are kept, so memory must not grow with the values.
            for label in labels.iter_mut() {
                (label.text, label.number) = (if label.text == 0 { 0 } else { label.key }, 0);
            }
        }
        if let Some(&known) = self.0.get(labels) {
            return Ok(known);
        }
        let resolve = |label: &messages::Label| {
            let [key, text, unit] = [label.key, label.text, label.unit].map(|it| tables.string(it));
            let (key, text, unit) = (key?, text?, unit?);
            budget.spend(key.len() + text.len() + unit.len())?;
            Ok(match label.text {
                0 => Label {
                    key: key.into(),
                    value: label.number.to_string().into(),
                    unit: Some(unit.into()),
                },
                _ => Label { key: key.into(), value: text.into(), unit: None },
            })
        };
        let resolved = labels.iter().map(resolve).collect::<Result<_, Cause>>()?;
        let id = samples.add_labels(LabelSet::of_labels(resolved));
        self.0.insert(labels.clone(), id);
        Ok(id)
    }
}
