use crosslore_memory::Language;
use crosslore_parser::outline;

/// A line for each definition, with its uses below it.
fn shown(language: Language, text: &str) -> String {
    let outline = outline(language, text);
    assert!(outline.is_whole);
    let mut lines = Vec::new();
    let dotted =
        |before: &Option<String>| before.as_ref().map(|it| format!("{it}.")).unwrap_or_default();
    for it in &outline.definitions {
        let test = if it.is_test { " (test)" } else { "" };
        lines.push(format!("{}: {} {}{}{test}", it.line, it.kind, dotted(&it.owner), it.name));
        for used in &it.uses {
            lines.push(format!("    {:?} {}{}", used.relation, dotted(&used.qualifier), used.name));
        }
    }
    lines.push(format!("aliases: {:?}", outline.aliases));
    lines.join("\n")
}

#[test]
fn python() {
    let text = r#"import os, numpy as np
from .retry import backoff as wait, LIMIT
from . import views

TIMEOUT: int = os.environ["PAY_TIMEOUT"]
type Cents = int

class Card(base.Gateway, Generic[T], metaclass=Meta):
    FEE = 3

    @wait(tries=LIMIT)
    async def charge(self, order: Order, notify=None):
        total = np.sum(order.lines)
        notify(self.client.post(total), views.receipt)
        return super().charge(self.FEE)
"#;
    insta::assert_snapshot!(shown(Language::Python, text));
}

#[test]
fn rust() {
    let text = r#"use crate::retry::{self, backoff as wait, limits::MAX};

pub enum Fault { Locked }
pub trait Gateway: Send { fn charge(&self); }

impl<T> Gateway for Card<T> {
    fn charge(&self) {
        let send = |order| wait(order, MAX);
        send(retry::plan::<T>().first());
        Self::sign(Fault::Locked, self.total);
    }
}

cfg_unix! { pub fn open_socket() { connect() } }
counter!(retries_total);
macro_rules! fail { () => { fn made_here() {} } }

#[cfg(test)]
mod tests {
    #[tokio::test]
    async fn charges() { assert_eq!(card.charge(), Card::new(1)); }
}
"#;
    insta::assert_snapshot!(shown(Language::Rust, text));
}

#[test]
fn typescript_and_jsx() {
    let text = r#"import Client, { backoff as wait } from "../retry.js";
import * as views from "./views";

export const LIMIT = process.env.PAY_LIMIT;
export const first = <T,>(items: T[]) => items[0];
export const last = <T>(items: T[]) => items.at(-1);
interface Payable extends Priced<Cents> { pay(): void }

export default class Card extends Gateway<Order> implements Payable {
  #sign = () => wait(LIMIT);
  async pay({ order, notify }: Request) {
    notify(new Client().post(order), this.#sign());
    return <views.Receipt onClose={last}><Total /></views.Receipt>;
  }
}
export { first as head };
"#;
    insta::assert_snapshot!(shown(Language::TypeScript, text));
}

#[test]
fn javascript() {
    let text = r#"const { backoff, plan: schedule } = require("./retry");

function Card() {}
Card.prototype.charge = function () { backoff(schedule()); };
exports.refund = async (order) => api.undo(order);
exports.cancel = withLock(undo);
const api = { undo() {}, redo: () => {} };
test("charges", () => { const card = new Card(); card.charge(); });
"#;
    insta::assert_snapshot!(shown(Language::TypeScript, text));
}

#[test]
fn go() {
    let text = r#"package pay

import wait "example.com/app/retry"

const maxTries, minTries = 3, 1

type Payer interface { io.Closer; Pay() error }
type Card[T any] struct { *Gateway; owner person }

func (c *Card[T]) Pay(notify func()) error {
	plan, err := wait.Plan(maxTries)
	notify()
	return c.sign(plan.Next(), receipt{}, err)
}
"#;
    insta::assert_snapshot!(shown(Language::Go, text));
}

#[test]
fn typescript_with_casts_and_a_named_function_as_a_value() {
    let text = "function tap(a: Array<é>) {\n  const b = (<Map<é, () => 1>><any>a).size < 2;\n  \
return function operate() { return <Item>lift(b); };\n}";
    assert_eq!(
        shown(Language::TypeScript, text),
        "1: file \n1: function tap\n    References Array\n3: function operate\n    Calls lift\naliases: {}"
    );
}

#[test]
fn what_surrounds_a_syntax_error_is_still_outlined() {
    let outline = outline(Language::Rust, "fn before() {}\nfn broken() { let = ; }\nfn after() {}");
    let names: Vec<_> = outline.definitions.iter().map(|it| it.name.as_str()).collect();
    assert_eq!((names, outline.is_whole), (vec!["", "before", "broken", "after"], false));
}
