-- Five thousand made-up companies, beside the example's own four.
INSERT INTO customers
WITH RECURSIVE tens (d) AS (SELECT 0 UNION ALL SELECT d + 1 FROM tens WHERE d < 9)
SELECT 100 + a.d + 10 * b.d + 100 * c.d + 1000 * e.d,
       CONCAT_WS(' ',
         ELT(a.d + 1, 'Amber', 'Boreal', 'Cobalt', 'Delta', 'Ember', 'Fjord', 'Granite', 'Harbour', 'Indigo', 'Juniper'),
         ELT(b.d + 1, 'Bay', 'Bridge', 'Field', 'Gate', 'Hill', 'Lake', 'Peak', 'River', 'Stone', 'Wood'),
         ELT(c.d + 1, 'Foods', 'Freight', 'Labs', 'Media', 'Metals', 'Motors', 'Optics', 'Paper', 'Textiles', 'Tools'),
         ELT(e.d + 1, 'Ltd', 'GmbH', 'Inc', 'SA', 'KK')),
       ELT((a.d + b.d + c.d) % 3 + 1, 'emea', 'apac', 'amer')
FROM tens a, tens b, tens c, tens e
WHERE e.d < 5;
ALTER TABLE customers ADD country VARCHAR(20);
UPDATE customers
SET country = CASE region
  WHEN 'emea' THEN ELT(id % 7 % 3 + 1, 'Germany', 'France', 'Kenya')
  WHEN 'apac' THEN ELT(id % 7 % 2 + 1, 'Japan', 'India')
  ELSE ELT(id % 7 % 2 + 1, 'Canada', 'Brazil') END
WHERE id >= 100;
