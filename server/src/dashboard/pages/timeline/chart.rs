//! The chart of activity: turns and new facts over time, stacked by agent.
//!
//! It is SVG, since the Content-Security-Policy lets no element carry a style of its own.

use crosslore_memory::Activity;
use maud::{Markup, html};

use super::period::{Period, percent};
use crate::dashboard::parts::{number, title_of, tone};
use crate::dashboard::request::Visitor;

pub fn draw(visitor: &Visitor, period: &Period, Activity { lanes, .. }: &Activity) -> Markup {
    let count = period.range.bars;
    let mut bars = vec![vec![0; lanes.len()]; count as usize];
    for (place, lane) in lanes.values().enumerate() {
        for &at in lane.turns.iter().chain(lane.facts.iter().map(|fact| &fact.0)) {
            bars[period.part(at, count) as usize][place] += 1;
        }
    }
    let peak = bars.iter().map(|bar| bar.iter().sum()).fold(1, usize::max);
    let what = if visitor.is_on_a_server() { "facts" } else { "turns and facts" };
    html! {
        .lane.chart {
            p { strong { "Activity" } small { (what) } small { "peak " (number(peak)) } }
            svg role="img" aria-label={ "A chart of " (what) " over time" } {
                @for (place, bar) in (0..).zip(&bars).filter(|(_, bar)| bar.iter().any(|&it| it > 0)) {
                    @let (start, end) = (period.start_of(place, count), period.start_of(place + 1, count));
                    @let parts = || lanes.keys().zip(bar).filter(|(_, amount)| **amount > 0);
                    a href=(period.closer_look(visitor, (end - 1).max(start))) tabindex="-1" {
                        title {
                            "From " (period.format(start, "%-d %b, %H:%M"))
                            @for (agent, amount) in parts() { "\n" (title_of(agent)) ": " (number(*amount)) }
                        }
                        (stack(period.across(start), 100.0 / count as f64, parts().map(|(agent, amount)| {
                            (agent.as_str(), *amount as f64 * 94.0 / peak as f64)
                        })))
                    }
                }
            }
        }
    }
}

/// All in percent. Each part is an agent and its height.
fn stack<'a>(left: f64, width: f64, parts: impl Iterator<Item = (&'a str, f64)>) -> Markup {
    let parts = parts.scan(100.0, |top, (agent, height)| {
        *top -= height;
        Some((agent, *top, height))
    });
    html! {
        @for (agent, top, height) in parts {
            rect.bar.(tone(agent)) x=(percent(left + width * 0.12)) width=(percent(width * 0.76))
                y=(percent(top)) height=(percent(height)) {}
        }
    }
}
