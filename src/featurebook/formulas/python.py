"""Write an expression as Python for pandas, by way of the helpers of an exported module."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from featurebook.formulas.tree import CONDITIONS, Call, Constant, Expression, Lookup

CHAINS = {"+": " + ", "-": " - ", "*": " * ", "and": " & ", "or": " | "}
# Any other function is the module's helper of the same name.
TEMPLATES = {
    **{operator: f"({{}} {operator} {{}})" for operator in ("<", "<=", ">", ">=", "==")},
    "/": "divide({}, {})",
    "**": "power({}, {})",
    "missing": "pd.isna({})",
    "clip": "np.clip({}, {}, {})",
    "abs": "np.abs({})",
    **{part: f"date_part({{}}, {part!r})" for part in ("year", "month", "weekday", "hour")},
    "day_of_year": "date_part({}, 'day_of_year')",
}
HELPERS = {"min": "least", "max": "greatest"}


@dataclass(frozen=True)
class PythonWriter:
    """`variables` names each raw column, each named step, and each look-up's dictionary."""

    variables: Mapping[Expression, str]

    def number(self, node: Expression) -> str:
        match node:
            case Constant(str(text)):
                return repr(str(text))
            case Constant(value):
                return f"{float(value):z}".removesuffix(".0")
            case Lookup(of, _, default):
                return f"lookup({self.number(of)}, {self.variables[node]}, {float(default)})"
            case Call(function) if function in CONDITIONS:
                return f"flag({self.condition(node)})"
            case Call("where", (condition, *values)):
                return f"np.where({self.condition(condition)}, {self.listed(values)})"
            case Call(function, parts) if function in CHAINS:
                return f"({CHAINS[function].join(map(self.number, parts))})"
            case Call():
                return self.call(node)
        return self.variables[node]

    def condition(self, node: Expression) -> str:
        match node:
            case Call("and" | "or" as function, parts):
                return f"({CHAINS[function].join(map(self.condition, parts))})"
            case Call("not", (part,)):
                return f"np.logical_not({self.condition(part)})"
            case Call("in", (value, *wanted)):
                return f"among({self.number(value)}, [{self.listed(wanted)}])"
            case Call(function) if function in CONDITIONS:
                return self.call(node)
        return f"(np.abs({self.number(node)}) > 0)"

    def call(self, node: Call) -> str:
        if node.function in TEMPLATES:
            return TEMPLATES[node.function].format(*map(self.number, node.arguments))
        return f"{HELPERS.get(node.function, node.function)}({self.listed(node.arguments)})"

    def listed(self, nodes: Sequence[Expression]) -> str:
        return ", ".join(map(self.number, nodes))
