import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Link } from "react-router";
import "./Button.css";

interface Look {
  variant?: "primary" | "danger" | "quiet" | "link";
  icon?: LucideIcon;
}

type ButtonProps = ComponentProps<"button"> & Look & { busy?: boolean };

export function Button({ variant, icon: Icon, busy, disabled, className = "", children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={`button ${variant ?? ""} ${className}`}
      disabled={disabled || busy}
      aria-busy={busy}
      {...rest}
    >
      {busy ? <span className="spinner" /> : Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({ label, className = "", ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  return <Button variant="quiet" className={`square ${className}`} aria-label={label} title={label} {...rest} />;
}

export function LinkButton({ variant, icon: Icon, children, ...rest }: ComponentProps<typeof Link> & Look) {
  return (
    <Link className={`button ${variant ?? ""}`} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
    </Link>
  );
}
