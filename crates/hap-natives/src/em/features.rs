//! Reading a behavioural feature: the rule that the agent's layers give, then its masks, then what it feigns.

use crate::em::blend::{HIGHEST, NUDGE};
use crate::em::bucket::Pattern;
use crate::em::store::{Store, at_rule, is_emotional};
use hap_ir::{FunctionId, NameId};
use hap_runtime::{Context, Fault, Outcome, Value};

/// A feature that is masked or feigned.
#[derive(Clone, Debug, PartialEq)]
pub struct Pretence {
    pub feature: FunctionId,
    pub is_mask: bool,
    pub level: f64,
    pub toward: Value,
    pub cause: Value,
    /// The first tick in which it is over.
    pub until: Option<f64>,
    /// The goal with which it ends, or nil.
    pub during: Value,
}

impl Pretence {
    /// A mask covers every form that is at least as particular. A feigned feature shows as a structure would.
    fn bears_on(&self, feature: FunctionId, asked: Pattern) -> bool {
        self.feature == feature
            && if self.is_mask {
                Pattern { toward: &self.toward, cause: &self.cause }.matches(asked.toward, asked.cause)
            } else {
                asked.matches(&self.toward, &self.cause)
            }
    }

    fn lasts(&self, context: &mut Context) -> bool {
        self.until.is_none_or(|until| (context.tick() as f64) < until)
            && (self.during.is_nil() || context.is_live_goal(&self.during))
    }
}

fn as_feature<'a>(context: &mut Context<'_, 'a>, value: &Value) -> Outcome<(FunctionId, &'a [NameId])> {
    match (value, context.term_parts(value, "feature")) {
        (Value::Function(feature), Some(forms)) => Ok((*feature, forms)),
        _ => Err(Fault::new(format!("`{}` is not a behavioural feature", context.show(value)?))
            .help("give the bare name of a feature, such as `defensive`, or declare one with `feature`")),
    }
}

pub fn feature(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    let (feature, forms) = as_feature(context, &arguments[0])?;
    let asked = Pattern { toward: &arguments[1], cause: &arguments[2] };
    let known = context.state::<Store>().map(|store| (store.has_felt(), !store.pretences.is_empty()));
    let (has_felt, pretends) = known.unwrap_or_default();
    if !has_felt && !context.has_trait("Emotional") {
        return Ok(Value::Number(0.0));
    }
    if known.is_none() {
        // Only a store can keep the answer, for the next choice.
        context.state_unseen::<Store>()?;
    }
    let form = usize::from(!asked.toward.is_nil()) | usize::from(!asked.cause.is_nil()) << 1;
    let mut level = match forms.get(form).and_then(|name| context.member(*name)) {
        Some(rule) => {
            let level = context.call_function(rule, &arguments[1..])?;
            if form == 0
                && !pretends
                && let Some(term) = context.forwarded_term(rule)
            {
                note_as_alias(context, feature, term);
            }
            level.as_number("a feature").map_err(|fault| at_rule(context, rule, fault))?
        }
        None => 0.0,
    };
    if pretends {
        level = with_pretences(context, feature, asked, level)?;
    }
    Ok(Value::Number(((level + NUDGE).min(HIGHEST) as u32).into()))
}

/// Lets the store answer for a feature whose rule is only an emotion, which has just been read.
fn note_as_alias(context: &mut Context, feature: FunctionId, term: FunctionId) {
    if context.term_parts(&Value::Function(term), "emotion").is_some()
        && let Some(store) = context.state::<Store>()
        && let Some(mut answer) = store.answers.get(term).copied()
    {
        answer.term = feature;
        store.answers.keep(answer);
    }
}

fn with_pretences(context: &mut Context, feature: FunctionId, asked: Pattern, mut felt: f64) -> Outcome<f64> {
    let pretences = context.state_unseen::<Store>()?.pretences.iter();
    let bearing: Vec<_> = pretences.filter(|pretence| pretence.bears_on(feature, asked)).cloned().collect();
    let mut feigned = 0.0_f64;
    for pretence in bearing {
        if !pretence.lasts(context) {
            continue;
        }
        if pretence.until.is_some() {
            context.depends_on_time();
        }
        if pretence.is_mask {
            felt = felt.min(pretence.level);
        } else {
            feigned = feigned.max(pretence.level);
        }
    }
    Ok(felt.max(feigned))
}

/// Every feature of the story, in order of declaration.
pub fn all(context: &mut Context, _: &[Value]) -> Outcome<Value> {
    let features = context.program().terms.iter().filter(|term| term.keyword == "feature");
    Ok(Value::list(features.map(|term| Value::Function(term.function))))
}

/// Whether the agent has a rule for the feature with neither direction nor cause.
pub fn has_general_form(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    let (_, forms) = as_feature(context, &arguments[0])?;
    Ok(forms.first().and_then(|name| context.member(*name)).is_some().into())
}

pub fn feign(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    pretend(context, arguments, false)
}

pub fn mask(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    pretend(context, arguments, true)
}

fn pretend(context: &mut Context, arguments: &[Value], is_mask: bool) -> Outcome<Value> {
    let (feature, _) = as_feature(context, &arguments[0])?;
    let level = arguments[1].as_number("a feature's level")?;
    let (toward, cause, ticks, during) = (&arguments[2], &arguments[3], &arguments[4], &arguments[5]);
    let until = if ticks.is_nil() { None } else { Some(context.tick() as f64 + ticks.as_number("`ticks`")?) };
    if !matches!(during, Value::Nil | Value::Goal(_)) {
        return Err(during.is_not("`during`", "a goal").help("`this_goal()`, from `use reflect`, gives one"));
    }
    if !is_emotional(context) {
        return Ok(Value::Nil);
    }
    let (toward, cause, during) = (toward.clone(), cause.clone(), during.clone());
    let new = Pretence { feature, is_mask, level, toward, cause, until, during };
    let mut pretences = std::mem::take(&mut context.state_mut::<Store>()?.pretences);
    pretences.retain(|old| *old != new && old.lasts(context));
    pretences.push(new);
    let count = pretences.len();
    let store = context.state_unseen::<Store>()?;
    (store.pretences, store.answers) = (pretences, Default::default());
    context.spend(count).map(|()| Value::Nil)
}

pub fn drop_pretence(context: &mut Context, arguments: &[Value]) -> Outcome<Value> {
    let only = if arguments[0].is_nil() { None } else { Some(as_feature(context, &arguments[0])?.0) };
    if context.state::<Store>().is_some() {
        let pretences = &mut context.state_mut::<Store>()?.pretences;
        pretences.retain(|pretence| only.is_some_and(|only| pretence.feature != only));
    }
    Ok(Value::Nil)
}
