//! Counts for Prometheus. Every label comes from a fixed set, so none names a person or a project.

use std::time::Duration;

use axum::http::StatusCode;
use prometheus_client::encoding::prometheus_text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

const SECONDS: [f64; 12] =
    [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0];

type Labels<const N: usize> = [(&'static str, String); N];

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels<3>, Counter>,
    errors: Family<Labels<1>, Counter>,
    durations: Family<Labels<1>, Histogram, fn() -> Histogram>,
}

impl Metrics {
    pub fn new() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("crosslore"),
            requests: Family::default(),
            errors: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(SECONDS)),
        };
        let Self { registry, requests, errors, durations } = &mut metrics;
        registry.register("requests", "Requests that were answered", requests.clone());
        registry.register("errors", "Refusals and failures, by their code", errors.clone());
        registry.register("request_duration_seconds", "Time to answer", durations.clone());
        let started = Gauge::<i64>::default();
        started.set(jiff::Timestamp::now().as_second());
        registry.register("start_time_seconds", "When this node started, in Unix time", started);
        metrics
    }

    pub fn note(
        &self,
        method: &str,
        route: &str,
        status: StatusCode,
        code: Option<&str>,
        time: Duration,
    ) {
        let route = ("route", route.to_owned());
        let labels = [("method", method.into()), route.clone(), ("status", status.as_str().into())];
        self.requests.get_or_create(&labels).inc();
        self.durations.get_or_create(&[route]).observe(time.as_secs_f64());
        if let Some(code) = code {
            self.errors.get_or_create(&[("code", code.into())]).inc();
        }
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("a string takes any text");
        text
    }
}
