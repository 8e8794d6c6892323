//! The keyword arguments of `Story` and `Story.load`.

use crate::program::Language;
use crate::values::{items, pairs};
use hap_lang::{Limit, Limits, Options, Supplies};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

pub struct Settings {
    pub options: Options,
    pub limits: Limits,
    /// It has only the stand-ins that are wanted.
    pub supplies: Supplies,
}

impl Settings {
    pub fn read(given: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        let game = given.map(|given| given.get_item("game")).transpose()?.flatten();
        let (mut options, mut limits) = match game.map(|game| game.extract::<bool>()).transpose()? {
            Some(true) => (Options::game(), Limits::game()),
            _ => (Options::new(), Limits::new()),
        };
        let mut supplies = Supplies::new();
        for (name, value) in given.into_iter().flatten() {
            match name.extract::<&str>()? {
                "game" => {}
                "seed" => options = options.seed(value.extract()?),
                "survive_errors" => options = options.survive_errors(value.extract()?),
                "set_aside" => options = options.set_aside(value.extract()?),
                "trace" => options = options.trace(value.extract()?),
                "record" => options = options.record(value.extract()?),
                "work_per_call" => options = options.work_per_call(value.extract()?),
                "language" => {
                    options =
                        options.language(value.extract::<Option<PyRef<Language>>>()?.map(|it| it.0.clone()))
                }
                "limits" => limits = change_limits(limits, &value)?,
                "stand_ins" => supplies = stand_ins(&value)?,
                other => return Err(PyTypeError::new_err(format!("a Story has no option `{other}`"))),
            }
        }
        Ok(Self { options: options.limits(limits), limits, supplies })
    }
}

pub fn change_limits(limits: Limits, changes: &Bound<'_, PyAny>) -> PyResult<Limits> {
    pairs(changes)?.into_iter().try_fold(limits, |limits, (name, value)| {
        let limit = name.extract::<&str>()?.parse::<Limit>();
        let limit = limit.map_err(|unknown| PyValueError::new_err(unknown.to_string()))?;
        Ok(limits.with(limit, value.extract()?))
    })
}

fn stand_ins(wanted: &Bound<'_, PyAny>) -> PyResult<Supplies> {
    match wanted.extract::<bool>() {
        Ok(true) => Ok(Supplies::new().all_stand_ins()),
        Ok(false) => Ok(Supplies::new()),
        Err(_) => items(wanted)?
            .iter()
            .try_fold(Supplies::new(), |all, name| Ok(all.stand_in(name.extract::<&str>()?))),
    }
}
