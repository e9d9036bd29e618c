-- A million orders over two years, beside the example's own six.
INSERT INTO orders
SELECT 100 + n,
       100 + (power(random(), 2) * 4999)::int,
       round((5 + power(random(), 3) * 900)::numeric, 2),
       CASE WHEN random() < 0.04 THEN 'refunded' ELSE 'paid' END,
       date '2025-01-01' + (n::bigint * 730 / 1000000)::int
FROM (SELECT setseed(0.42)) seeded, generate_series(0, 999999) n;
CREATE INDEX ON orders (placed_on);
ANALYZE orders;
