; SELECT sum(price * quantity) WHERE quantity < LIMIT, as an engine would generate it. Each new query has another limit.
define i64 @scan(ptr %prices, ptr %quantities, i64 %rows) {
entry:
  br label %loop
loop:
  %row = phi i64 [0, %entry], [%next, %loop]
  %sum = phi i64 [0, %entry], [%total, %loop]
  %quantity.at = getelementptr i64, ptr %quantities, i64 %row
  %quantity = load i64, ptr %quantity.at
  %price.at = getelementptr i64, ptr %prices, i64 %row
  %price = load i64, ptr %price.at
  %wanted = icmp slt i64 %quantity, $LIMIT
  %product = mul i64 %price, %quantity
  %term = select i1 %wanted, i64 %product, i64 0
  %total = add i64 %sum, %term
  %next = add i64 %row, 1
  %more = icmp ult i64 %next, %rows
  br i1 %more, label %loop, label %done
done:
  ret i64 %total
}
