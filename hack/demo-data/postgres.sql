-- A million orders over two years of growth, beside the example's own six.
INSERT INTO orders
SELECT 100 + n,
       100 + (power(random(), 2) * 4999)::int,
       round(((5 + power(random(), 3) * 900) * (0.9 + n / 5e6 + 0.1 * sin(n / 4e4)))::numeric, 2),
       CASE WHEN random() < 0.04 THEN 'refunded' ELSE 'paid' END,
       date '2025-01-01' + floor(730 * power(n / 1e6::float8, 0.85))::int
FROM (SELECT setseed(0.42)) seeded, generate_series(0, 999999) n;
CREATE INDEX ON orders (placed_on);
ANALYZE orders;
CREATE TABLE monthly_sales (
  month date, customer text, region text NOT NULL, country text NOT NULL,
  orders integer NOT NULL, revenue numeric(14,2) NOT NULL, PRIMARY KEY (month, customer)
);
