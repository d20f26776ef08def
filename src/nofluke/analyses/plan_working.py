"""The working of a plan."""

from nofluke.analyses.plan import Plan
from nofluke.core.working import Derivation, Hypothesis, Step


def plan_working(plan: Plan) -> Derivation:
    goal, have, needed = plan.goal, plan.have, plan.sizes[0].n_needed
    hypothesis = Hypothesis(
        a="the gain",
        b="",
        shift=-goal.margin,
        alternative="greater" if goal.is_gate else "two-sided",
    )
    distance = goal.gain + goal.margin
    steps = [
        *hypothesis.stated(),
        Step("Distance", "from the null to the supposed truth", distance),
        Step("Type I error", "allowed in the tail where the truth lies", goal.level),
    ]
    if n := have or needed:
        power = plan.power(n)
        steps += [
            *plan.curve.steps(distance, n, goal.level),
            Step("Type II error", "β, the chance of not rejecting", 1 - power),
            Step("Power", f"1 − β at n = {n:,}", power),
        ]
    if not have:
        if needed and needed > plan.curve.fewest:
            steps.append(Step("With one fewer", "power", plan.power(needed - 1)))
        target = f"reaches a power of {goal.settings.power:g}"
        steps.append(Step("n needed", f"{'the least' if needed else 'no'} n that {target}", needed))
    return Derivation(f"the power of {plan.test}", steps, ("cohen1988",))
