//! Modules, their sections and their declarations.

use super::ast::{Declared, Item, Kind, Module, Moment, Name, Program, Property, Role, Section};
use super::expression::Level;
use super::lexer::{Class, is_section};
use super::parser::{Parsed, Parser};
use super::{Expr, Op};
use crate::source::Diagnostic;
use crate::spelling::did_you_mean;

const COMMON_SECTIONS: [&str; 12] = [
    "MODULE",
    "VAR",
    "IVAR",
    "DEFINE",
    "ASSIGN",
    "INIT",
    "TRANS",
    "FAIRNESS",
    "SPEC",
    "CTLSPEC",
    "LTLSPEC",
    "INVARSPEC",
];

const MAX_DIMENSIONS: u32 = 100;

impl Parser<'_> {
    pub fn program(mut self) -> Result<Program, Vec<Diagnostic>> {
        let start = self.span_of(self.token);
        let mut modules = Vec::<Module>::new();
        let mut errors = Vec::new();

        while self.token.class != Class::End {
            let from = self.token.start;
            let read = match modules.last_mut() {
                Some(module) if !self.at("MODULE") => self.section(&mut module.items, &mut errors),
                _ => self.module_head(&mut modules),
            };
            if let Err(error) = read {
                errors.push(*error);
                self.in_psl = false;
                // Reading goes on at the next section, which must not be the one that has just failed.
                while self.token.start == from && self.token.class != Class::End || !self.at_section() {
                    self.advance();
                }
            }
        }
        if errors.is_empty() { Ok(Program { modules, start }) } else { Err(errors) }
    }

    fn at_section(&self) -> bool {
        is_section(self.token.text) || self.token.class == Class::End
    }

    fn module_head(&mut self, modules: &mut Vec<Module>) -> Parsed<()> {
        // Even a broken head opens a module, so that its sections are checked and not reported as strays.
        let name = Name { text: "".into(), span: self.span_of(self.token) };
        modules.push(Module { name, parameters: Vec::new(), items: Vec::new() });
        self.expect("MODULE")?;
        let name = self.name()?;
        let parameters = self.optional_list(Self::name)?;
        modules.pop();
        modules.push(Module { name, parameters, items: Vec::new() });
        Ok(())
    }

    fn optional_list<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.eat("(") && !self.eat(")") { self.list(")", item) } else { Ok(Vec::new()) }
    }

    fn section(&mut self, items: &mut Vec<Item>, errors: &mut Vec<Diagnostic>) -> Parsed<()> {
        if !self.at_section() {
            let mut error = self.expected("an operator or a section such as `VAR`");
            if error.help.is_none() {
                error.help = did_you_mean(self.token.text, COMMON_SECTIONS);
            }
            return Err(error);
        }

        let keyword = self.advance();
        let item = match keyword.text {
            "VAR" => return self.statements(items, errors, |parser| parser.variable(Role::State)),
            "IVAR" => return self.statements(items, errors, |parser| parser.variable(Role::Input)),
            "FROZENVAR" => return self.statements(items, errors, |parser| parser.variable(Role::Frozen)),
            "DEFINE" | "MDEFINE" => return self.statements(items, errors, Self::define),
            "ASSIGN" => return self.statements(items, errors, Self::assignment),
            "INIT" => Item::Constraint(Section::Init, self.expression()?),
            "INVAR" => Item::Constraint(Section::Invar, self.expression()?),
            "TRANS" => Item::Constraint(Section::Trans, self.expression()?),
            "FAIRNESS" | "JUSTICE" => Item::Constraint(Section::Justice, self.expression()?),
            "COMPASSION" => {
                self.expect("(")?;
                let demand = self.expression()?;
                self.expect(",")?;
                let answer = self.expression()?;
                self.expect(")")?;
                Item::Compassion(demand, answer)
            }
            "CONSTANTS" if self.eat(";") => return Ok(()),
            "CONSTANTS" => Item::Constants(self.list(";", Self::dotted_name)?),
            "ISA" => Item::Isa(self.name()?),
            "SPEC" | "CTLSPEC" => Item::Property(self.property(Kind::Ctl)?),
            "LTLSPEC" => Item::Property(self.property(Kind::Ltl)?),
            "PSLSPEC" => Item::Property(self.property(Kind::Psl)?),
            "INVARSPEC" => Item::Property(self.property(Kind::Invariant)?),
            "COMPUTE" => Item::Property(self.property(Kind::Compute)?),
            _ => {
                let error = self.error(keyword, "uninterpreted functions belong to nuXmv");
                return Err(error.help("use a FROZENVAR array for an unknown table").into());
            }
        };
        self.eat(";");
        items.push(item);
        Ok(())
    }

    /// Statements up to the next section. After an error, reading goes on with the next statement.
    fn statements(
        &mut self,
        items: &mut Vec<Item>,
        errors: &mut Vec<Diagnostic>,
        statement: impl Fn(&mut Self) -> Parsed<Item>,
    ) -> Parsed<()> {
        while !self.at_section() {
            let first = self.token;
            match statement(self).and_then(|item| self.expect(";").map(|()| item)) {
                Ok(item) => items.push(item),
                Err(mut error) => {
                    if self.previous.start == first.start && error.help.is_none() {
                        error.help = did_you_mean(first.text, COMMON_SECTIONS);
                    }
                    errors.push(*error);
                    self.skip_statement();
                }
            }
        }
        Ok(())
    }

    fn skip_statement(&mut self) {
        while !self.at_section() {
            // A `;` may also end an arm of a `case`, so look at what follows it.
            let ended = self.advance().text == ";";
            let declares = self.token.class == Class::Name && self.after.text == ":=";
            if ended && (declares || matches!(self.token.text, "init" | "next") || self.next_is_declaration()) {
                return;
            }
        }
    }

    fn next_is_declaration(&self) -> bool {
        self.after.text == ":" && matches!(self.third().text, "boolean" | "array" | "unsigned" | "signed" | "word")
    }

    fn dotted_name(&mut self) -> Parsed<Name> {
        let start = self.token.start;
        let mut text = self.name()?.text;
        while self.eat(".") {
            text = format!("{text}.{}", self.name()?.text).into();
        }
        Ok(Name { text, span: self.since(start) })
    }

    fn path(&mut self) -> Parsed<Expr> {
        if self.at_name() || self.at("self") { self.primary() } else { Err(self.expected("a name")) }
    }

    fn variable(&mut self, role: Role) -> Parsed<Item> {
        let name = self.path()?;
        self.expect(":")?;
        Ok(Item::Variable { name, role, declared: self.declared_type()?.into() })
    }

    pub fn declared_type(&mut self) -> Parsed<Declared> {
        let ends_here = matches!(self.after.text, ";" | "(" | "");
        match self.token.text {
            "boolean" => {
                self.advance();
                Ok(Declared::Boolean)
            }
            "signed" | "unsigned" | "word" | "Word" => {
                let signed = self.eat("signed");
                self.eat("unsigned");
                if !self.eat("Word") {
                    self.expect("word")?;
                }
                self.expect("[")?;
                let width = self.expression()?;
                self.expect("]")?;
                Ok(Declared::Word { width, signed })
            }
            "{" => {
                self.advance();
                Ok(Declared::Enumeration(self.list("}", Self::member)?))
            }
            "array" if matches!(self.after.text, "word" | "of" | "integer") => {
                let error = self.error(self.after, "an array needs a finite range of integer indices");
                Err(error.help("write, for example, `array 0..15 of boolean`").into())
            }
            "array" => {
                self.advance();
                let (low, high) = self.bounds()?;
                self.expect("of")?;
                if self.nesting == MAX_DIMENSIONS {
                    let message = format!("an array can have at most {MAX_DIMENSIONS} dimensions");
                    return Err(self.error(self.token, message).into());
                }
                Ok(Declared::Array { low, high, cell: Box::new(self.nested(Self::declared_type)?) })
            }
            text if text == "process" || self.at_name() && ends_here => {
                let process = self.eat("process");
                let module = self.name()?;
                Ok(Declared::Instance { module, arguments: self.optional_list(Self::expression)?, process })
            }
            "bool" => Err(self.error(self.token, "`bool` is not a type").help("write `boolean`").into()),
            _ => self.bounds().map(|(low, high)| Declared::Range(low, high)),
        }
    }

    fn bounds(&mut self) -> Parsed<(Expr, Expr)> {
        let low = self.binding(Level::Shift)?;
        self.expect("..")?;
        Ok((low, self.binding(Level::Shift)?))
    }

    fn member(&mut self) -> Parsed<Expr> {
        let start = self.token.start;
        if matches!(self.token.text, "TRUE" | "FALSE") {
            let error = self.error(self.token, "an enumeration cannot hold TRUE or FALSE");
            return Err(error.help("use `boolean`").into());
        }
        if self.token.class == Class::Name {
            let name = self.dotted_name()?;
            return Ok(Expr::leaf(Op::Name(name.text), name.span));
        }

        let sign = if self.eat("-") { -1 } else { 1 };
        self.eat("+");
        let number = self.number()?;
        Ok(self.node(Op::Int(sign * number), [], start))
    }

    fn define(&mut self) -> Parsed<Item> {
        let name = self.path()?;
        self.expect(":=")?;
        Ok(Item::Define { name, body: self.array_or_expression()? })
    }

    fn array_or_expression(&mut self) -> Parsed<Expr> {
        let start = self.token.start;
        if !self.eat("[") {
            return self.expression();
        }
        let cells = self.nested(|parser| parser.list("]", Self::array_or_expression))?;
        Ok(self.node(Op::Array, cells, start))
    }

    fn assignment(&mut self) -> Parsed<Item> {
        let start = self.token.start;
        let moment = match (self.token.text, self.after.text) {
            ("init", "(") => Moment::Init,
            ("next", "(") => Moment::Next,
            _ => Moment::Always,
        };
        if moment != Moment::Always {
            self.advance();
            self.advance();
        }
        let target = self.path()?;
        if moment != Moment::Always {
            self.expect(")")?;
        }
        let span = self.since(start);

        self.expect(":=")?;
        Ok(Item::Assign { target, moment, value: self.expression()?, span })
    }

    pub fn property(&mut self, kind: Kind) -> Parsed<Property> {
        let mut name = None;
        if self.eat("NAME") {
            name = Some(self.path()?);
            self.expect(":=")?;
        }

        self.in_psl = kind == Kind::Psl;
        let formula = if kind == Kind::Compute { self.measure()? } else { self.expression()? };
        self.in_psl = false;

        let context = if self.eat("IN") { Some(self.path()?) } else { None };
        self.eat(";");
        Ok(Property { kind, name, formula, context })
    }

    fn measure(&mut self) -> Parsed<Expr> {
        let op = match self.token.text {
            "MIN" => Op::Shortest,
            "MAX" => Op::Longest,
            _ => return Err(self.expected("`MIN` or `MAX`")),
        };
        let start = self.advance().start;
        self.expect("[")?;
        let from = self.expression()?;
        self.expect(",")?;
        let to = self.expression()?;
        self.expect("]")?;
        Ok(self.node(op, [from, to], start))
    }
}
