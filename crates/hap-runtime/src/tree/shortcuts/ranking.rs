//! Ranking *plain* productions, as most are: those with one try, whose conditions bind nothing, and whose specificity is
//! a constant or a formula. None of them needs a frame for that, as the goal's arguments stand in for it.

use crate::link::Tables;
use crate::link::shortcuts::{Comparison, FieldTest, FormulaId};
use crate::tree::{Site, Tree};
use crate::vm::{Formulas, Machine};
use crate::world::Choices;
use hap_ir::{Base, ClassId, CodeId, Expr, Op, Production, ProductionId, Repeats};

/// What is known of each set of [`Choices`], by its start.
#[derive(Clone, Default)]
pub(in crate::tree) struct PlainChoices(Vec<Known>);

#[derive(Clone, Default)]
enum Known {
    #[default]
    Nothing,
    NotPlain,
    Plain(Box<PlainGoal>),
}

/// A set of a goal's productions, with a bit for each.
type Productions = u32;

#[derive(Clone)]
pub(super) struct PlainGoal {
    pub choices: Box<[PlainChoice]>,
    /// How many each production has.
    pub parameters: usize,
    /// The `when` and then the context of each production in turn, as far as it has them.
    tests: Box<[Test]>,
    /// If every specificity is a constant, the productions of each rank, from the highest down.
    tiers: Option<Box<[Productions]>>,
}

#[derive(Clone)]
pub(super) struct PlainChoice {
    pub production: ProductionId,
    /// The fields that its context reads while it holds, as bits, or 0 if it may read anything else.
    pub context_fields: u64,
    /// Its specificity, unless `score` works that out, and its layer.
    rank: (f64, u32),
    score: Option<(CodeId, FormulaId)>,
}

#[derive(Clone)]
struct Test {
    of: Productions,
    code: CodeId,
    quick: QuickTest,
}

#[derive(Clone)]
enum QuickTest {
    No,
    Fields(Box<[FieldTest]>),
    Formula(FormulaId),
}

impl PlainChoices {
    /// For a goal of the running agent's that has some productions. `None` unless they are plain.
    #[inline(always)]
    pub(super) fn of(&mut self, tables: &Tables, machine: &Machine, choices: Choices) -> Option<&PlainGoal> {
        if matches!(self.0.get(choices.start as usize), None | Some(Known::Nothing)) {
            self.learn(tables, machine, choices);
        }
        if let Known::Plain(goal) = self.0.get(choices.start as usize)? { Some(goal) } else { None }
    }

    #[cold]
    fn learn(&mut self, tables: &Tables, machine: &Machine, choices: Choices) {
        let goal = PlainGoal::of(tables, machine.me().class, machine.world.members.productions(choices));
        let start = choices.start as usize;
        self.0.resize(self.0.len().max(start + 1), Known::Nothing);
        self.0[start] = goal.map_or(Known::NotPlain, |goal| Known::Plain(goal.into()));
    }
}

impl PlainGoal {
    /// The productions must all be plain, be few, and have as many parameters.
    fn of(tables: &Tables, class: ClassId, productions: &[(ProductionId, u32)]) -> Option<Self> {
        let choice = |(id, layer): &(ProductionId, u32)| PlainChoice::of(tables, class, *id, *layer);
        let choices: Box<[_]> = productions.iter().map(choice).collect::<Option<_>>()?;
        let count = |choice: &PlainChoice| tables.shortcuts.productions[choice.production].parameters;
        let parameters = count(choices.first()?);
        let is_alike = choices.iter().all(|choice| count(choice) == parameters);
        (choices.len() <= Productions::BITS as usize && is_alike).then_some(())?;
        let each = || choices.iter().zip(0..).map(|(choice, index)| (choice, 1 << index));
        let tests = each().flat_map(|(choice, of)| {
            let codes = tests_of(&tables.program.productions[choice.production]);
            codes.map(move |code| Test { of, code, quick: QuickTest::of(tables, class, code) })
        });
        let mut left: Productions = each().map(|(_, bit)| bit).sum();
        let tiers = std::iter::from_fn(|| {
            let tier = highest(&choices, left, |choice, _| Some(Some(choice.rank.0)))?;
            left &= !tier;
            (tier != 0).then_some(tier)
        });
        let tiers = choices.iter().all(|choice| choice.score.is_none()).then(|| tiers.collect());
        Some(Self { parameters, tests: tests.collect(), tiers, choices })
    }

    /// The productions that rank highest, with the arguments in the current frame, if no test needs the interpreter.
    #[inline(always)]
    pub fn rank_by_formulas(&self, formulas: &Formulas, failed: Productions) -> Option<Productions> {
        let mut left = !failed;
        for test in &self.tests {
            if left & test.of != 0 && !test.quick.holds(formulas)? {
                left &= !test.of;
            }
        }
        match &self.tiers {
            Some(tiers) => Some(tiers.iter().map(|tier| tier & left).find(|best| *best != 0).unwrap_or(0)),
            None => highest(
                &self.choices,
                left,
                #[inline(always)]
                |choice, _| match choice.score {
                    Some((_, score)) => formulas.number(score).map(Some),
                    None => Some(Some(choice.rank.0)),
                },
            ),
        }
    }
}

/// Of some productions, those that rank highest. `rate` gives the specificity of one that applies, or declines.
#[inline(always)]
fn highest(
    choices: &[PlainChoice],
    among: Productions,
    mut rate: impl FnMut(&PlainChoice, Productions) -> Option<Option<f64>>,
) -> Option<Productions> {
    let (mut best, mut best_rank, mut bit) = (0, (f64::NEG_INFINITY, 0), 1);
    for choice in choices {
        if among & bit != 0
            && let Some(specificity) = rate(choice, bit)?
            && let rank = (specificity, choice.rank.1)
            && rank >= best_rank
        {
            best = if rank == best_rank { best | bit } else { bit };
            best_rank = rank;
        }
        bit <<= 1;
    }
    Some(best)
}

/// Ranks a plain goal's productions, with the interpreter for each test that needs it.
#[inline(never)]
pub(super) fn rank_in_full(
    tree: &mut Tree,
    site: Site,
    choices: Choices,
    failed: Productions,
) -> Option<Productions> {
    // They are taken out, since a test may need the whole tree.
    let start = choices.start as usize;
    let Known::Plain(goal) = std::mem::take(&mut tree.forest.plain_choices.0[start]) else { return None };
    let mut tests = &goal.tests[..];
    let best = highest(&goal.choices, !failed, |choice, bit| {
        tests = &tests[tests.partition_point(|test| test.of < bit)..];
        let passes = |test: &Test| {
            Formulas::with(tree.tables, tree.machine, |formulas| test.quick.holds(formulas))
                .unwrap_or_else(|| passes_in_full(tree, test.code, site))
        };
        Some(match (tests.iter().take_while(|test| test.of == bit).all(passes), choice.score) {
            (false, _) => None,
            (true, Some((code, _))) => specificity_in_full(tree, code, site),
            (true, None) => Some(choice.rank.0),
        })
    });
    tree.forest.plain_choices.0[start] = Known::Plain(goal);
    best
}

fn tests_of(production: &Production) -> impl Iterator<Item = CodeId> + use<> {
    [production.when, production.monitors.context].into_iter().flatten()
}

/// `None` if it went wrong.
fn specificity_in_full(tree: &mut Tree, code: CodeId, site: Site) -> Option<f64> {
    let span = &tree.program().codes[code].span;
    tree.attempt(site, |tree| tree.vm().evaluate_number(Expr::Code(code), "`specificity`", span))
}

#[inline(never)]
fn passes_in_full(tree: &mut Tree, test: CodeId, site: Site) -> bool {
    tree.attempt(site, |tree| tree.vm().purely(|vm| vm.holds(test))) == Some(true)
}

impl PlainChoice {
    fn of(tables: &Tables, class: ClassId, id: ProductionId, layer: u32) -> Option<Self> {
        let (program, production) = (&tables.program, &tables.program.productions[id]);
        let parameters = production.parameters.len();
        let (specificity, score) = match production.specificity {
            Some(Expr::Constant(constant)) => (tables.constants[constant].as_number("").ok()?, None),
            Some(Expr::Code(code)) if let Some(formula) = tables.shortcuts.whole[code] => {
                (0.0, Some((code, formula)))
            }
            None if production.declared.is_empty() => (0.0, None),
            _ => return None,
        };
        let needs_frame = |op: &Op| match *op {
            Op::GetLocal { up, slot, .. } => up > 0 || usize::from(slot) >= parameters,
            Op::Assign { assignment, .. } => {
                matches!(program.assignments[assignment].base, Base::Local { .. })
            }
            Op::SetLocal { .. } | Op::SkipIfTried { .. } => true,
            _ => false,
        };
        let binds = tests_of(production)
            .chain(score.map(|(code, _)| code))
            .any(|code| program.ops_of(Expr::Code(code)).iter().any(needs_frame));
        let context_fields = match production.monitors.context.map(|test| QuickTest::of(tables, class, test))
        {
            Some(QuickTest::Fields(tests)) => {
                tests.iter().try_fold(0, |bits, test| Some(bits | 1_u64.checked_shl(test.slot as u32)?))
            }
            _ => None,
        };
        let is_unlimited = production.tries.is_none() && production.repeats == Repeats::default();
        (is_unlimited && !production.is_joint && !binds).then(|| Self {
            production: id,
            context_fields: context_fields.unwrap_or(0),
            rank: (specificity, layer),
            score,
        })
    }
}

impl QuickTest {
    fn of(tables: &Tables, class: ClassId, test: CodeId) -> Self {
        let of_fields =
            |all: &[Comparison]| all.iter().map(|one| one.of_field(&tables.classes[class])).collect();
        match tables.shortcuts.comparisons[test].as_deref().and_then(of_fields) {
            Some(tests) => Self::Fields(tests),
            None => tables.shortcuts.whole[test].map_or(Self::No, Self::Formula),
        }
    }

    #[inline(always)]
    fn holds(&self, formulas: &Formulas) -> Option<bool> {
        match self {
            Self::No => None,
            Self::Formula(formula) => formulas.truth(*formula),
            Self::Fields(tests) => {
                let fields = formulas.fields();
                tests
                    .iter()
                    .map(|test| test.holds(fields))
                    .find(|holds| *holds != Some(true))
                    .unwrap_or(Some(true))
            }
        }
    }
}
