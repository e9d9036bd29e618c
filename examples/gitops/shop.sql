CREATE TABLE orders (placed_on date, total numeric(12, 2), status text);
INSERT INTO orders VALUES
  ('2026-01-05', 120.00, 'paid'),
  ('2026-01-05', 30.50, 'shipped'),
  ('2026-01-06', 75.25, 'paid'),
  ('2026-01-07', -40.00, 'refunded');
