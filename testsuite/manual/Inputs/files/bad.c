// expected-error @below <<use of undeclared identifier>>
int number = missing;
