CREATE TABLE orders (
    id         bigint PRIMARY KEY,
    status     text NOT NULL,
    total      numeric(12, 2) NOT NULL,
    updated_at timestamptz NOT NULL
);
CREATE INDEX ON orders (updated_at);
