use shop::{logic::*, world::*};

#[test]
fn adds_up() {
    assert_eq!(total(250, 2, 300), 800);
}

#[test]
fn discounts() {
    assert_eq!(discounted(2000, 10), 1800);
}

#[test]
fn counts_pages() {
    assert_eq!(last_page(10, 10), 1);
}

#[test]
fn finds_the_middle() {
    assert_eq!(middle(&[1, 5, 9]), 5);
}

#[test]
fn finds_the_surname() {
    assert_eq!(surname("first last"), "last");
}

#[test]
fn finds_the_port() {
    assert_eq!(port_of("localhost:5432").unwrap(), 5432);
}

#[test]
fn polluter() {
    let mut currency = CURRENCY.lock().unwrap();
    *currency = "USD";
    assert_eq!(*currency, "USD");
    *currency = "EUR"; // Clean up.
}

#[test]
fn random() {
    assert!(delivered());
}

#[test]
fn service_raises() {
    connect().unwrap();
}

#[test]
fn service_is_silent() {
    assert!(connect().is_ok());
}

#[test]
fn variable_looked_up() {
    assert!(!api_key().is_empty());
}

#[test]
fn variable_checked() {
    assert!(!region().is_empty());
}

#[test]
fn victim() {
    std::thread::sleep(std::time::Duration::from_millis(50));
    assert_eq!(*CURRENCY.lock().unwrap(), "EUR");
}
