CREATE TABLE customers (id integer PRIMARY KEY, name text NOT NULL, zip text NOT NULL);
INSERT INTO customers VALUES (1, 'Bakery', '01067'), (2, 'Florist', '89073');
