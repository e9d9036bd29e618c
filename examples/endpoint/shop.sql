CREATE TABLE purchases (
    id          int PRIMARY KEY,
    customer_id bigint NOT NULL,
    year        int NOT NULL,
    status      text NOT NULL,
    total       numeric(12,2) NOT NULL
);
CREATE INDEX ON purchases (customer_id, year);
INSERT INTO purchases VALUES
    (1, 42, 2026, 'paid', 19.90),
    (2, 42, 2026, 'open', 250.00),
    (3, 42, 2025, 'paid', 7.25),
    (4, 77, 2026, 'paid', 1200.00);
