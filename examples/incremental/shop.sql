CREATE TABLE orders (
    id         bigint PRIMARY KEY,
    status     text NOT NULL,
    total      numeric(12, 2) NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON orders (updated_at);

-- One order every ten minutes, for the first 100 days of 2026.
INSERT INTO orders
SELECT n, 'paid', n % 9973 / 100.0, timestamptz '2026-01-01 00:00Z' + n * interval '10 minutes'
FROM generate_series(0, 14399) AS n;
