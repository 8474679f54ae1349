//! The dates of Takeout's page, which are local and in the account's language.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

const MAX_BYTES: usize = 120;

/// How each month's name begins.
const MONTHS: [&str; 12] = [
    "jan ene gen sty led oca ian янв січ ιαν ינו يناير जन ม.ค",
    "feb fév fev lut úno şub фев лют φεβ פבר فبراير फ़र फर ก.พ",
    "mar mär mrt már bře мар бер μαρ μάρ מרץ مارس मार्च มี.ค",
    "apr abr avr kwi dub nis ápr апр кві απρ אפר أبريل अप्र เม.ย",
    "may mai mag mei maj kvě máj мая май тра μαΐ μαϊ μάι מאי مايو मई พ.ค",
    "jun juin giu cze čvn haz jún iun июн чер ιουν ιούν יונ يونيو जून มิ.ย",
    "jul juil lug lip čvc tem júl iul июл лип ιουλ ιούλ יול يوليو जुल ก.ค",
    "aug ago aoû sie srp ağu agu agt ogo авг сер αυγ αύγ אוג أغسطس अग ส.ค",
    "sep set wrz zář eyl szep сен вер σεπ ספט سبتمبر सित ก.ย",
    "oct okt ott out paź říj eki окт жов οκτ אוק أكتوبر अक्ट अक्त ต.ค",
    "nov lis kas ноя лис νοε νοέ נוב نوفمبر नव พ.ย",
    "dec dez dic déc des gru pro ara dis дек гру δεκ דצמ ديسمبر दिस ธ.ค",
];
const MORNING: &str = "am a.m 上午 凌晨 清晨 早上 午前 오전 ص π.μ öö sa pg";
const AFTERNOON: &str = "pm p.m 下午 晚上 中午 午後 오후 م μ.μ ös ch ptg";

/// Minutes east of Greenwich.
const ZONES: &[(i32, &str)] = &[
    (-660, "SST"),
    (-600, "HST"),
    (-540, "AKST HDT"),
    (-480, "PST AKDT HNP"),
    (-420, "MST PDT HNR HAP"),
    (-360, "CST MDT HNC HAR"),
    (-300, "EST CDT COT PET ECT ACT HNE HAC"),
    (-240, "EDT AST BOT CLT VET AMT PYT HAE"),
    (-210, "NST"),
    (-180, "ADT BRT ART CLST UYT"),
    (-150, "NDT"),
    (-120, "BRST"),
    (0, "UTC GMT WET WEZ"),
    (60, "CET MEZ SEČ BST WEST WESZ WAT"),
    (120, "CEST MESZ SELČ EET OEZ SAST CAT"),
    (180, "EEST OESZ MSK TRT EAT IDT"),
    (210, "IRST"),
    (240, "GST"),
    (300, "PKT UZT"),
    (330, "IST"),
    (345, "NPT"),
    (420, "ICT WIB"),
    (480, "SGT HKT MYT PHT AWST WITA"),
    (540, "JST KST WIT"),
    (570, "ACST"),
    (600, "AEST"),
    (630, "ACDT"),
    (660, "AEDT"),
    (720, "NZST"),
    (780, "NZDT"),
];
const AMBIGUOUS: &[&str] = &["AMT", "AST", "CST", "IST"];

pub struct Date {
    pub at: Timestamp,
    /// The zone's name, if it is unknown or stands for several.
    pub doubtful_zone: Option<String>,
}

/// Nothing unless all of `line` is a date with its time.
pub fn parse(line: &str) -> Option<Date> {
    let line: String =
        (line.len() <= MAX_BYTES).then(|| line.chars().filter_map(plain).collect())?;
    let (line, offset) = take_offset(&line.replace("a. m", "a.m").replace("p. m", "p.m"));
    let (line, [hour, minute, second]) = take_clock(&line)?;
    let numbers = line.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty());
    let numbers: Vec<i16> = numbers.map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let words = line.split(|c: char| c.is_ascii_digit() || " ,/-年月日".contains(c));
    let words: Vec<_> = words.map(|it| it.trim_matches('.')).filter(|it| !it.is_empty()).collect();
    let has = |list: &str| words.iter().any(|it| list.split(' ').any(|w| w == it.to_lowercase()));
    let hour = match (has(MORNING), has(AFTERNOON)) {
        (_, true) => hour % 12 + 12,
        (true, _) => hour % 12,
        _ => hour,
    };
    let named_month = words.iter().find_map(|word| month(word));
    let (year, month, day) = match (&numbers[..], named_month) {
        (&[year @ 1000..3000, month, day] | &[day, month, year @ 1000..3000], _) => {
            (year, month, day)
        }
        (&[year @ 1000..3000, day] | &[day, year @ 1000..3000], Some(month)) => (year, month, day),
        _ => return None,
    };
    // Thai years count from the Buddha.
    let year = if year > 2400 { year - 543 } else { year };
    let (month, day) = (month.try_into().ok()?, day.try_into().ok()?);
    let local = DateTime::new(year, month, day, hour, minute, second, 0).ok()?;
    let (minutes, doubtful_zone) = offset.map_or_else(|| zone(&words, &line), |it| (it, None));
    let at = Offset::from_seconds(60 * minutes).ok()?.to_timestamp(local).ok()?;
    (words.len() <= 7).then_some(Date { at, doubtful_zone })
}

fn plain(c: char) -> Option<char> {
    let zero =
        ['٠', '۰', '०', '০'].into_iter().find(|&zero| (c as u32).wrapping_sub(zero as u32) < 10);
    match c {
        '\u{200e}' | '\u{200f}' | '\u{61c}' => None,
        '−' => Some('-'),
        '،' | '’' => Some(' '),
        _ if c.is_whitespace() => Some(' '),
        _ => zero.map_or(Some(c), |zero| char::from_digit(c as u32 - zero as u32, 10)),
    }
}

/// `GMT+05:30` or `UTC-3`, in minutes.
fn take_offset(line: &str) -> (String, Option<i32>) {
    let taken = ["GMT", "UTC", "غرينتش"].iter().find_map(|name| {
        let (before, rest) = line.split_once(name)?;
        let sign = [('+', 1), ('-', -1)].into_iter().find(|(c, _)| rest.starts_with(*c))?.1;
        let (offset, after) = rest[1..].split_once(' ').unwrap_or((&rest[1..], ""));
        let packed = offset.split_at_checked(2).filter(|_| offset.len() == 4);
        let (hours, minutes) = offset.split_once([':', '.']).or(packed).unwrap_or((offset, "0"));
        let [hours, minutes] = [hours, minutes].map(|part| part.parse::<u8>().map(i32::from).ok());
        Some((format!("{before} {after}"), Some(sign * (60 * hours? + minutes?))))
    });
    taken.unwrap_or((line.into(), None))
}

/// Hours, minutes and seconds. Some languages write them with dots, as others do a date.
fn take_clock(line: &str) -> Option<(String, [i8; 3])> {
    let line = line.replace("시 ", ":").replace("분 ", ":").replace('초', "");
    let line = line.replace(" h ", ":").replace(" min ", ":");
    [':', '.'].into_iter().find_map(|separator| {
        line.rsplit(|c: char| !c.is_ascii_digit() && c != separator).find_map(|run| {
            let parts = run.split(separator).map(|it| it.parse().ok().filter(|_| it.len() <= 2));
            let clock = parts.collect::<Option<Vec<i8>>>()?.try_into().ok()?;
            Some((line.replacen(run, " ", 1), clock))
        })
    })
}

fn month(word: &str) -> Option<i16> {
    let word = word.to_lowercase();
    // Hebrew joins "in" to the name.
    let word = word.trim_start_matches('ב');
    let place = MONTHS.iter().position(|all| all.split(' ').any(|name| word.starts_with(name)))?;
    Some(place as i16 + 1)
}

fn zone(words: &[&str], line: &str) -> (i32, Option<String>) {
    let known = words.iter().find_map(|word| {
        let (minutes, _) = ZONES.iter().find(|(_, all)| all.split(' ').any(|it| it == *word))?;
        Some((*minutes, *word))
    });
    match known {
        Some((_, "CST")) if line.contains('年') => (480, None),
        Some((minutes, name)) => (minutes, AMBIGUOUS.contains(&name).then(|| name.into())),
        None => (0, Some(words.last().copied().unwrap_or_default().into())),
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn one_moment_reads_the_same_in_every_language() {
        for line in [
            "Aug 8, 2026, 6:39:27\u{202f}PM CEST",
            "Aug 8, 2026, 12:39:27 PM EDT",
            "Aug 8, 2026, 10:09:27\u{a0}PM GMT+05:30",
            "Aug 9, 2026, 12:39:27 AM SGT",
            "8 Aug 2026, 17:39:27 BST",
            "08.08.2026, 18:39:27 MESZ",
            "8 août 2026, 18:39:27 UTC+2",
            "8 ago 2026, 11:39:27 a.\u{a0}m. GMT-5",
            "8 de ago. de 2026, 13:39:27 BRT",
            "8.8.2026 klo 19.39.27 UTC+3",
            "8 авг. 2026 г., 19:39:27 MSK",
            "8 Ağu 2026 19:39:27 GMT+03:00",
            "2026/08/09 1:39:27 JST",
            "2026年8月9日 凌晨12:39:27 CST",
            "2026年8月9日 GMT+8 00:39:27",
            "2026. 8. 9. 오전 1시 39분 27초 KST",
            "23:39:27 8 thg 8, 2026 ICT",
            "8 ส.ค. 2569 23:39:27 GMT+7",
            "8 באוג׳ 2026, 19:39:27 GMT+3",
            "٠٨\u{200f}/٠٨\u{200f}/٢٠٢٦، ٧:٣٩:٢٧ م غرينتش+٣",
        ] {
            let date = parse(line).unwrap_or_else(|| panic!("{line}"));
            assert_eq!(date.at.to_string(), "2026-08-08T16:39:27Z", "{line}");
            assert_eq!(date.doubtful_zone, None, "{line}");
        }
    }

    #[test]
    fn a_doubtful_zone_is_named_and_other_lines_are_no_dates() {
        for zone in ["IST", "XYZT"] {
            let date = parse(&format!("Aug 8, 2026, 6:39:27 PM {zone}")).unwrap();
            assert_eq!(date.doubtful_zone.as_deref(), Some(zone));
        }
        for line in ["Move the Jan 5, 2026 sailing", "at 10:00:00", "Feb 30, 2026, 1:00:00 UTC", ""]
        {
            assert!(parse(line).is_none(), "{line}");
        }
    }
}
