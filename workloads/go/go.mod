module tare

go 1.19
