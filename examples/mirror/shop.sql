CREATE TABLE products (sku TEXT PRIMARY KEY, price DECIMAL(8,2));
INSERT INTO products VALUES ('007', 12.5), ('a-1', 3);
