//! Guards the ranking of coding queries. The conversations are made up and the answers model-labelled.

use crate::support::Scratch;

const CONVERSATIONS: [&str; 12] = [
    "> The tests crash on start | $ npm test => TypeError: Cannot read properties of undefined (reading 'map')\n at renderList (src/components/List.tsx:14:22) | The items prop had no default.",
    "> How do I read properties from a map in Java? Is a missing key undefined? | Use Properties.load. Reading a missing key gives null, and you cannot get a type error.",
    "> Compile it | $ cargo build => error[E0502]: cannot borrow `self.cache` as mutable because it is also borrowed as immutable | I cloned the key before the insert.",
    "> Explain mutable and immutable borrows, and why the cache cannot be shared | A borrow is either mutable or shared, because aliasing would be unsound.",
    "> Rename fetchUserProfile to loadProfile | $ rg fetchUserProfile => src/api/users.ts:8 | Renamed in three files.",
    "> Users want a profile page. Fetch each user and show the profile | Added a page that fetches the user, with a profile picture.",
    "> Deploy to staging | $ kubectl rollout restart deployment/api -n staging => deployment.apps/api restarted | Restarted.",
    "> Write up our rollout plan: when do we restart the api after a deployment? | We restart after the staging checks pass.",
    "> Port 5432 refuses me | $ psql app => connection to server at \"localhost\" (::1), port 5432 failed: Connection refused | Postgres was not running.",
    "> Why did we pick JWT over server sessions? | We chose JWT because the mobile client cannot keep cookies.",
    "> Fix the flaky test | $ pytest tests/billing/test_invoice.py -k rounding => FAILED test_rounding_half_even | Invoices now round half to even.",
    "> Add billing tests for every invoice | $ pytest tests/ => tests/billing/test_tax.py passed\ntests/shop/test_invoice_mail.py passed | All pass.",
];

const LABELS: [(&str, usize); 14] = [
    ("TypeError: Cannot read properties of undefined (reading 'map')", 0),
    ("TypeError: Cannot read properties of undefined (reading 'length') at Table.tsx:90:3", 0),
    ("src/components/List.tsx", 0),
    ("java properties", 1),
    ("E0502", 2),
    ("error[E0502]: cannot borrow `items` as mutable because it is also borrowed as immutable", 2),
    ("explain borrowing", 3),
    ("fetchUserProfile", 4),
    ("profile page", 5),
    ("kubectl rollout restart", 6),
    ("connection refused 5432", 8),
    ("why are we not using sessions?", 9),
    ("tests/billing/test_invoice.py", 10),
    ("test_rounding_half_even", 10),
];

#[test]
fn each_query_finds_its_conversation_first() {
    let scratch = Scratch::with(&CONVERSATIONS);
    let missed: Vec<_> = LABELS
        .iter()
        .filter(|(query, right)| scratch.found(query).first() != Some(&format!("c{right}")))
        .collect();
    assert!(missed.is_empty(), "{missed:?}");
}
